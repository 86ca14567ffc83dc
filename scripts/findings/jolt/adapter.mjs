// Jolt for the council: each node is a sphere that cannot turn, and the plane lies a radius lower.
import readline from "node:readline";
import { J, UPRIGHT, add, bodies, jolt, system } from "./world.mjs";

const RADIUS = 0.5;
const settings = system.GetPhysicsSettings();
settings.mMinVelocityForRestitution = 0.01; // by default, nothing slower than 1 m/s bounces
settings.mPenetrationSlop = 0;
system.SetPhysicsSettings(settings);

const [scratchVector, scratchPoint] = [new J.Vec3(), new J.RVec3()];
const vector = (values) => (scratchVector.Set(...values), scratchVector);
const point = (values) => (scratchPoint.Set(...values), scratchPoint);
const list = (u) => [u.GetX(), u.GetY(), u.GetZ()];

function described(scene, shape, position, motion, layer) {
  const body = new J.BodyCreationSettings(shape, point(position), UPRIGHT, motion, layer);
  body.mFriction = scene.plane.friction;
  body.mRestitution = scene.plane.restitution;
  return body;
}

function node(scene, i) {
  const body = described(scene, new J.SphereShape(RADIUS), scene.position[i], J.EMotionType_Dynamic, 1);
  body.mLinearVelocity = vector(scene.velocity[i]);
  body.mLinearDamping = 0;
  body.mAllowSleeping = false;
  body.mAllowedDOFs = J.EAllowedDOFs_TranslationX | J.EAllowedDOFs_TranslationY | J.EAllowedDOFs_TranslationZ;
  body.mOverrideMassProperties = J.EOverrideMassProperties_CalculateInertia;
  body.mMassPropertiesOverride.mMass = scene.mass[i];
  return add(body);
}

function floor(scene) {
  const plane = new J.Plane(vector(scene.plane.normal), RADIUS - scene.plane.offset);
  return add(described(scene, new J.PlaneShape(plane, null, 100), [0, 0, 0], J.EMotionType_Static, 0));
}

function simulate({ scene, dt, steps }) {
  system.SetGravity(vector(scene.gravity));
  const nodes = scene.mass.map((_, i) => node(scene, i));
  const all = scene.plane.normal.some(Boolean) ? [...nodes, floor(scene)] : nodes;
  const answer = { positions: [], velocities: [] };
  for (let row = 0; row <= steps; row++) {
    if (row) jolt.Step(dt, 1);
    answer.positions.push(nodes.map((body) => list(body.GetPosition())));
    answer.velocities.push(nodes.map((body) => list(body.GetLinearVelocity())));
  }
  for (const body of all) {
    bodies.RemoveBody(body.GetID());
    bodies.DestroyBody(body.GetID());
  }
  jolt.Step(dt, 1); // empties the cache of contacts
  return answer;
}

for await (const line of readline.createInterface({ input: process.stdin })) {
  console.log(JSON.stringify(simulate(JSON.parse(line))));
}
