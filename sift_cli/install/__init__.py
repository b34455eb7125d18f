"""Editing users' settings, the receipts of that, and the doctor."""
