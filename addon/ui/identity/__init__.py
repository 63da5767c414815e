"""The Who step: naming the dancer in a take, and finding what sets them apart."""
