"""The app in a class's browsers. It needs the `serve` extra.

`server` puts the parts together, and `routes` asks `auth` who may join. Each student's tab gets one
of the `sessions`, where `student_app` runs as a process of its own. `board` is the teacher's view.
"""
