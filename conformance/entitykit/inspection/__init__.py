"""`entitykit inspect`: validates a real home and shows what it holds, with the reference's rules."""
