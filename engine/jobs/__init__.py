"""Every use case, once, as a typed function that buttons and commands both call.

A job that a button sends to the worker takes and returns only what `exchange` carries. The worker supplies the
parameters called `progress`, `note` and `show`. Heavy libraries are imported inside the jobs that need them.
"""
