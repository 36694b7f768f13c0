"""The app in a class's browsers. It needs the `serve` extra.

`server` puts the parts together. `site` has the routes, and asks `auth` who may come in. A
student's tab then takes one of the `sessions`, where `student_app` runs as a process of its own.
"""
