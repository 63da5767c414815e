"""The props' models, which the stage and the videos share."""
