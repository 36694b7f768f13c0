"""The app in a class's browsers. It needs the `serve` extra.

`server` puts the parts together. A request passes `gate` on its way to `site`; a student's tab has
one of the `seats`, where `student_app` runs as a process of its own.
"""
