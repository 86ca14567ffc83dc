// An elastic ball at 60 Hz, with Jolt's default settings: node bounce.mjs jolt29
import { J, UPRIGHT, add, jolt } from "./world.mjs";

const slab = new J.BoxShape(new J.Vec3(10, 1, 10));
add(new J.BodyCreationSettings(slab, new J.RVec3(0, -1.5, 0), UPRIGHT, J.EMotionType_Static, 0));
const sphere = new J.SphereShape(0.5);
const dropped = new J.BodyCreationSettings(sphere, new J.RVec3(0, 1, 0), UPRIGHT, J.EMotionType_Dynamic, 1);
dropped.mRestitution = 1;
dropped.mLinearDamping = 0;
const ball = add(dropped);

const tops = [];
while (tops.length < 10) {
  const wasRising = ball.GetLinearVelocity().GetY() > 0;
  jolt.Step(1 / 60, 1);
  if (wasRising && ball.GetLinearVelocity().GetY() <= 0) tops.push(ball.GetPosition().GetY().toFixed(2));
}
console.log("dropped from 1 m, it climbs to", tops.join(" "));
