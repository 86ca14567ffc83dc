"""The card stands in the contract, since users' seats read it."""

from council.contract.particles.card import ParticleCard

CARD = ParticleCard
