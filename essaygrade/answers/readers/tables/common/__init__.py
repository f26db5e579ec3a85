"""What the formats share: how any table is read, and what several of them do alike."""
