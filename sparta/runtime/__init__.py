"""What every long command needs: claimed folders, safe writes, stamps, resuming and workers."""
