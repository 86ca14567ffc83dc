"""The one way to start a user's code: in a private project, confined, and watched."""
