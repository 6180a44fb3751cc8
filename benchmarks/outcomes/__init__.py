"""What becomes of whole agents' tasks under each contender.

A task (`workload`) runs in an app (`apps`) to which a contender has added its recovery
(`contenders`). The app's `tools` call a `shop` and a `mail` server, and its model is a mock
(`model`) behind a `provider`. `running` plays the tasks, and `verdict` judges them.
"""
