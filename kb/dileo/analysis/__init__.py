"""What the accepted coding shows: runs, insights and named queries."""
