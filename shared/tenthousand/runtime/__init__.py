"""What every service process needs: settings, a clock, logs and a lifecycle."""
