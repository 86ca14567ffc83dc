"""What each rule does. A file holds one step, so that an edit of it reruns no other."""
