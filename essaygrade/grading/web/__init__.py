"""What every grading page shares: finding its objects, its toolbar, forms and tags."""
