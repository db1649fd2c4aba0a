"""Clients of chatbots and LLM judges, all behind one retry policy."""
