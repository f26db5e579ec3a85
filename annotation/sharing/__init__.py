"""An instructor's permission for research use, and whose answers it covers."""
