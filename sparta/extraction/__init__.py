"""From raw news to tables of protest mentions."""
