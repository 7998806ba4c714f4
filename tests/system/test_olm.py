"""Outlook for Mac's archives, in whole jobs."""

import html

from program import settings
from samples import zip_of
from test_culling import FILES, PAGE, groups, letter

FOLDER = "Local/com.microsoft.__Messages/Inbox/"


def archive(subjects):
    """The usual letter under each subject."""
    def people(role, *addresses):
        listed = "".join(f'<emailAddress OPFContactEmailAddressAddress="{each}"/>' for each in addresses)
        return f"<OPFMessageCopy{role}Addresses>{listed}</OPFMessageCopy{role}Addresses>"

    members = {}
    for number, subject in enumerate(subjects):
        listed = ""
        for place, (name, content) in enumerate(FILES.items()):
            path = f"{FOLDER}com.microsoft.__Attachments/{number}_{place:04}"
            members[path] = content
            listed += f'<messageAttachment OPFAttachmentName="{name}" OPFAttachmentURL="{path}"/>'
        fields = {"Subject": subject, "SentTime": "2001-01-01T12:00:00", "HTMLBody": html.escape(PAGE),
                  "AttachmentList": listed}
        members[f"{FOLDER}message_{number:05}.xml"] = (
            "<emails><email>" + people("From", "ann@example.org")
            + people("To", "bob@example.org", "cy@example.org")
            + "".join(f"<OPFMessageCopy{name}>{text}</OPFMessageCopy{name}>" for name, text in fields.items())
            + "</email></emails>")
    return zip_of(members)


def test_a_message_folds_with_its_copy_in_another_format(index_of):
    index = index_of({"a.eml": letter(), "b.olm": archive(["Prices", "Other"])})
    assert groups(index) == [["a.eml", "b.olm!/Local/Inbox/message_00000.eml"]]


def test_ranks_share_a_large_archive(index_of):
    files = {"a.olm": archive([f"Number {number}" for number in range(40)])}
    index = index_of(files, *settings("work", slice_size="2K"), ranks=2)
    items = index.by_path()
    assert items["a.olm"]["type"] == "application/x-outlook-olm"
    assert len(items) == 1 + 40 * (1 + len(FILES))
    assert index.count("from:ann@example.org") == 40
    attachment = items["a.olm!/Local/Inbox/message_00039.eml!/terms.txt"]
    assert attachment["family"] == items["a.olm!/Local/Inbox/message_00039.eml"]["id"]
    assert index.native(attachment) == FILES["terms.txt"]
