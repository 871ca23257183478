"""From tagged articles to protest events with a day, a place and a size."""
