"""A grader for each exercise. It raises a `Mistake`, or returns a line of praise."""
