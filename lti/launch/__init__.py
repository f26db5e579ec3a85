"""Opening the tool from an LMS: the account, the course, cookies and framing."""
