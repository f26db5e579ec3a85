"""Taking text back out of research: withdrawals, late masking, and ending a dataset."""
