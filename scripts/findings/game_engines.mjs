// npm install @dimforge/rapier3d-compat@0.21 planck@1.4 cannon-es@0.20
import RAPIER from "@dimforge/rapier3d-compat";
import * as CANNON from "cannon-es";
import * as planck from "planck";

await RAPIER.init();
const space = new RAPIER.World({ x: 0, y: 0, z: 0 });
const bullet = space.createRigidBody(
  RAPIER.RigidBodyDesc.dynamic().setLinvel(1000, 0, 0).setAdditionalMass(1),
);
space.step();
console.log("Rapier: 1000 m/s becomes", bullet.linvel().x);

const world = new planck.World();
const shell = world.createDynamicBody({ linearVelocity: { x: 300, y: 0 } });
world.step(1 / 60);
console.log("planck: 300 m/s becomes", shell.getLinearVelocity().x);
for (const gap of [0.004, 0.006]) {
  const plane = new planck.World();
  const [bodyA, bodyB] = [0, gap].map((x) => plane.createDynamicBody({ position: { x, y: 0 } }));
  const ends = { localAnchorA: { x: 0, y: 0 }, localAnchorB: { x: 0, y: 0 } };
  plane.createJoint(new planck.DistanceJoint({ bodyA, bodyB, ...ends, length: 0.02, frequencyHz: 2 }));
  plane.step(1 / 60);
  console.log(`planck: a 2 cm spring squeezed to ${gap} m gives`, bodyB.getLinearVelocity().x, "m/s");
}

const spring = new CANNON.Spring(new CANNON.Body(), new CANNON.Body(), { damping: 0 });
console.log("cannon-es: `damping: 0` becomes", spring.damping);
