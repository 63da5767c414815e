"""Poles, lions and dragons that follow the hands. Each is an armature with plain keys, so it plays without us.

give_prop(figures, "dragon")  # from the head to the tail
arrange(scene, see_through=True)
"""
