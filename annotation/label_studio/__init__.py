"""Everything that knows Label Studio's own formats and habits."""
