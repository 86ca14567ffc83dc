// npm install jolt29@npm:jolt-physics@0.29.0 jolt30@npm:jolt-physics@0.30.0
// A world of Jolt, from the package that the first argument names. Layer 1 touches only layer 0.
export const J = await (await import(process.argv[2])).default();

const pairs = new J.ObjectLayerPairFilterTable(2);
pairs.EnableCollision(0, 1);
const broad = new J.BroadPhaseLayerInterfaceTable(2, 2);
for (const layer of [0, 1]) broad.MapObjectToBroadPhaseLayer(layer, new J.BroadPhaseLayer(layer));
const settings = new J.JoltSettings();
settings.mObjectLayerPairFilter = pairs;
settings.mBroadPhaseLayerInterface = broad;
settings.mObjectVsBroadPhaseLayerFilter = new J.ObjectVsBroadPhaseLayerFilterTable(broad, 2, pairs, 2);

export const jolt = new J.JoltInterface(settings);
export const system = jolt.GetPhysicsSystem();
export const bodies = system.GetBodyInterface();
export const UPRIGHT = new J.Quat(0, 0, 0, 1);

export function add(description) {
  const body = bodies.CreateBody(description);
  J.destroy(description);
  bodies.AddBody(body.GetID(), J.EActivation_Activate);
  return body;
}
