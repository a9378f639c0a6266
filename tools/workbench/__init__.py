"""What checking the browser game takes, and playing it does not: Chromium and npm's packages."""
