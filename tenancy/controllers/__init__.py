"""The controllers that `platformkit controller` runs."""
