// Takes a person from an invite's preview straight on to its session. A chat runs no script, and stays to read the page.

location.replace(document.links[0].href);
