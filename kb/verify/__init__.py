"""Running every repro and fix for real, and keeping the receipts."""
