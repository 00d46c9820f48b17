"""What a cluster needs once: install, upgrade, hand over to GitOps, and uninstall."""
