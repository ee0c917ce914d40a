"""The shard runner and the pools that it calls, in process and on Ray."""
