"""The pages of the class report, and those that go home."""
