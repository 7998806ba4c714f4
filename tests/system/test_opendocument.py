"""Passwords open OpenDocument files in each way that they are encrypted."""

import base64
import hashlib
import zipfile
import zlib

import argon2
import pytest
from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

from samples import zip_of

PASSWORD = "sécret"
SALT = bytes(range(16))
TEXT = {"mimetype": "application/vnd.oasis.opendocument.text"}
CONTENT = b"<document><p>buried treasure</p></document>"


def deflated(content):
    return zlib.compress(content)[2:-4]


def start_key(digest):
    return hashlib.new(digest, PASSWORD.encode()).digest()


def package(name, content, stored, algorithm, vector, derivation, digest="sha256"):
    vector, salt = (base64.b64encode(value).decode() for value in (vector, SALT))
    manifest = f"""<manifest><file-entry full-path="{name}" size="{len(content)}"><encryption-data>
        <algorithm algorithm-name="{algorithm}" initialisation-vector="{vector}"/>
        <key-derivation salt="{salt}" {derivation}/>
        <start-key-generation start-key-generation-name="http://www.w3.org/2000/09/xmldsig#{digest}"/>
        </encryption-data></file-entry></manifest>"""
    return zip_of(TEXT | {name: stored, "META-INF/manifest.xml": manifest}, zipfile.ZIP_STORED)


def with_blowfish():
    key = hashlib.pbkdf2_hmac("sha1", start_key("sha1"), SALT, 1024, 16)
    stored = Cipher(algorithms.Blowfish(key), modes.CFB(SALT[:8])).encryptor().update(deflated(CONTENT))
    return package("content.xml", CONTENT, stored, "Blowfish CFB", SALT[:8], 'iteration-count="1024"', "sha1")


def with_aes(stated_rounds=1024):
    key = hashlib.pbkdf2_hmac("sha1", start_key("sha256"), SALT, 1024, 32)
    padding = 16 - len(deflated(CONTENT)) % 16
    padded = deflated(CONTENT) + bytes([padding] * padding)
    stored = Cipher(algorithms.AES(key), modes.CBC(SALT)).encryptor().update(padded)
    return package("content.xml", CONTENT, stored, "http://www.w3.org/2001/04/xmlenc#aes256-cbc", SALT,
                   f'key-size="32" iteration-count="{stated_rounds}"')


def as_a_whole():
    inner = zip_of(TEXT | {"content.xml": CONTENT})
    key = argon2.low_level.hash_secret_raw(start_key("sha256"), SALT, 3, 65536, 4, 32, argon2.Type.ID)
    stored = SALT[:12] + aead.AESGCM(key).encrypt(SALT[:12], deflated(inner), None)
    return package("encrypted-package", inner, stored, "http://www.w3.org/2009/xmlenc11#aes256-gcm",
                   SALT[:12], 'key-size="32" argon2-iterations="3" argon2-memory="65536" argon2-lanes="4"')


@pytest.mark.filterwarnings("ignore:Blowfish")
def test_only_the_right_password_opens_each_cipher(index_of, tmp_path):
    files = {"aes": with_aes(), "blowfish": with_blowfish(), "whole": as_a_whole()}
    passwords = tmp_path / "passwords"
    passwords.write_text("wrong\n")
    assert index_of(files, "--passwords", passwords).statuses() == dict.fromkeys(files, "encrypted")
    passwords.write_text(f"wrong\n{PASSWORD}\n", encoding="utf-8")
    index = index_of(files | {"endless": with_aes(2_000_000_000)}, "--passwords", passwords)
    assert index.paths('"buried treasure" status:ok') == sorted(files)
    assert index.statuses()["endless"] == "limit"
