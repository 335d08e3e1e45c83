"""Opening the app to phones: which address, and a certificate for it."""

import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import AddressValueError, IPv4Address
from pathlib import Path

import ifaddr
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from cuspid.errors import CuspidError
from cuspid.files import replacing

log = logging.getLogger(__name__)

_LIFETIME = timedelta(days=397)  # the longest that every phone accepts
_RENEWAL = timedelta(days=30)


@dataclass(frozen=True)
class Certificate:
    path: Path
    """One PEM file, with the private key."""
    fingerprint: str


def choose_address(wanted: str | None) -> IPv4Address:
    """The address given, or else this computer's first on a private network."""
    if wanted is not None:
        try:
            address = IPv4Address(wanted)
        except AddressValueError:
            raise CuspidError(f"{wanted!r} is not an address such as 192.168.1.20.") from None
        if address.is_global or address.is_unspecified or address.is_multicast:
            raise CuspidError(
                f"{address} is not an address on a local network. Give this computer's address "
                "on the Wi-Fi that the phones use."
            )
        return address
    own = [
        IPv4Address(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4
    ]
    private = [ip for ip in own if ip.is_private and not (ip.is_loopback or ip.is_link_local)]
    if not private:
        raise CuspidError("This computer is on no local network. Join the phones' Wi-Fi first.")
    # Containers and virtual machines usually take their addresses from 172.16.0.0/12.
    first, *others = sorted(private, key=lambda ip: ip.packed[0] == 172)
    if others:
        log.info("If phones cannot connect, try --address %s.", " or ".join(map(str, others)))
    return first


def certificate_for(address: IPv4Address, folder: Path) -> Certificate:
    """Self-signed, and kept from run to run so that a phone has to accept it only once."""
    path = folder / f"tls-{address}.pem"
    certificate = _still_good(path) or _issue(address, path)
    return Certificate(path, certificate.fingerprint(hashes.SHA256()).hex(":").upper())


def _still_good(path: Path) -> x509.Certificate | None:
    try:
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
        serialization.load_pem_private_key(path.read_bytes(), None)
    except (FileNotFoundError, ValueError):
        return None
    return certificate if certificate.not_valid_after_utc > datetime.now(UTC) + _RENEWAL else None


def _issue(address: IPv4Address, path: Path) -> x509.Certificate:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, f"Cuspid at {address}")])
    start = datetime.now(UTC) - timedelta(days=1)  # a phone's clock may be behind
    certificate = (
        x509.CertificateBuilder(
            name, name, key.public_key(), x509.random_serial_number(), start, start + _LIFETIME
        )
        .add_extension(x509.SubjectAlternativeName([x509.IPAddress(address)]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    private = key.private_bytes(
        pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    )
    with replacing(path) as partial:
        partial.touch(mode=0o600)
        partial.write_bytes(certificate.public_bytes(pem) + private)
    return certificate
