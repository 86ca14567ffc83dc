class Body:
    def __init__(self, scene):
        self.position = scene.position.copy()
        self.velocity = scene.velocity.copy()
        self.mass = scene.mass[:, None]
        self.k = scene.tethers.stiffness[:, None]
        self.c = scene.tethers.damping[:, None]
        self.anchor = scene.tethers.anchor
        self.load = scene.force

    def step(self, t_new, dt):
        push = self.load(t_new) + self.k * (self.anchor(t_new) - self.position)
        push += self.c * self.anchor.rate(t_new)
        momentum = self.mass * self.velocity + dt * push
        self.velocity = momentum / (self.mass + dt * self.c + dt * dt * self.k)
        self.position += dt * self.velocity
