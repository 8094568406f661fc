"""Stance, emotion and aspect sentiment per target, from streams of posts."""
