"""Classic Quizzes and New Quizzes: reading their attempts, and giving them grades."""
