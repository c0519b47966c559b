// Reads requests as JSON. For each, prints whether the reference library
// accepts its signature, and the signature that the library would have made.
import { json } from "node:stream/consumers";
import { Webhook } from "standardwebhooks";

const answers = (await json(process.stdin)).map(({ secret, headers, body }) => {
  const peer = new Webhook(secret);
  const signedAt = new Date(headers["webhook-timestamp"] * 1000);
  const signature = peer.sign(headers["webhook-id"], signedAt, body);
  try {
    peer.verify(body, headers);
    return { signature, error: "" };
  } catch (error) {
    return { signature, error: error.message };
  }
});
console.log(JSON.stringify(answers));
