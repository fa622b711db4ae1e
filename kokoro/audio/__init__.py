"""Reading recordings and measuring them: mel, pitch and energy."""
