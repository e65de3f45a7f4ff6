// n8n saves no default, so a node needs a version of its own to open on another one.

export const FIRST_VERSION = 1;

/** The agent variant opens on Call. */
export const AGENT_VERSION = 1.1;

/** Sync opens on table rows. */
export const NEWEST_VERSION = 1.2;
