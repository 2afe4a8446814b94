"""The seven mechanics, one to a module. Nothing here knows how a case arrives."""
