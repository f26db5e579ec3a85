def shipped_adapter():
    return None
