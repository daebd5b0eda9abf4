"""From users' files to checked profiles, by one route."""
