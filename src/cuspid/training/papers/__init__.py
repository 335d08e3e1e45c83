"""The plain classifiers of the two papers: their recipes, and the task that trains them."""
