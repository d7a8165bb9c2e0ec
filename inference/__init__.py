"""Truth inference: from the noisy answers of a crowd to labels with confidences."""
