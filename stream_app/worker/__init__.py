"""The Kafka runtime: a Faust worker that enriches posts on Triton and aggregates them by target."""
