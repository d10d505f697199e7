"""The `task` kind: any objective, pursued with tools until a critic accepts the output."""
