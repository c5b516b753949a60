"""Distances between languages, and their trees and pictures."""
