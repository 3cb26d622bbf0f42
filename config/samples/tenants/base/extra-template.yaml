# Empty by default. An overlay replaces this file to give every tenant more resources.
