"""Users, and the credentials that they sign in with."""
