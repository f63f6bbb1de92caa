"""One worker: from windows to a plan, which a kernel applies to shared or private rows."""
