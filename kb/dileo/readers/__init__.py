"""Files in, plain records out. Nothing here touches a study."""
